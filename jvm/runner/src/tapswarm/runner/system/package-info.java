/**
 * A small system server. Android's own {@code ActivityThread}, contexts and managers run unchanged
 * in the app's process, and reach these services through the binder interfaces that a phone has.
 */
package tapswarm.runner.system;
