/** What the phone tells of the app: its log, its crashes, and the limits that it met. */
package tapswarm.runner.log;
