/** One process of the app: its classes, its threads, and how it starts and ends. */
package tapswarm.runner.app;
