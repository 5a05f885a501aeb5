//! A conformance suite for clients that install Agent Skills from websites.
