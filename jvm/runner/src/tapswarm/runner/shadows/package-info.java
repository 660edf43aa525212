/** Our stand-ins for native parts of the framework. Robolectric finds their methods by name. */
package tapswarm.runner.shadows;
