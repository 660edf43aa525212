/** The phone as tapswarm drives it: the requests, and how time passes between them. */
package tapswarm.runner.phone;
