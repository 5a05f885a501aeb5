//! The publisher's side of Agent Skills: checking a site and generating one.
