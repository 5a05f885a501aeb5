//! The conformance suite, against this binary and against wrong clients.
