/** The content that a phone comes with: a few contacts, pictures, sounds and documents. */
package tapswarm.runner.providers;
