/**
 * What the patched JDK and the app's code call into. These classes are on the boot class path, so
 * they know nothing of Android. Those that the JDK calls avoid lambdas and joining strings with
 * {@code +}, since linking either runs the very JDK code that was patched.
 */
package tapswarm.boot;
