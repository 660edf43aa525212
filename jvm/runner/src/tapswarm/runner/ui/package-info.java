/** The screen as a tester meets it: frames, pixels, the accessibility dump, touches and keys. */
package tapswarm.runner.ui;
