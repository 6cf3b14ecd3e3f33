//! Reads objects whose classes the agent does not know in advance.
