/** Prepares the JVM before Android is loaded: patches to the JDK, and Robolectric's sandbox. */
package tapswarm.runner.launch;
