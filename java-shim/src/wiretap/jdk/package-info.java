/**
 * Stand-ins for JDK internals whose names differ between releases. They only let the shim compile: the agent
 * renames each to the running JDK's own before it defines the shim.
 */
package wiretap.jdk;
