//! Starts the JVM anew with this agent, for `-javaagent:wiretap.jar`.
