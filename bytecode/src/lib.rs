//! Reads JVM class files and splices code into their methods.
