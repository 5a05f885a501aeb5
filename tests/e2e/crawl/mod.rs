//! The crawl, on a generated web.
