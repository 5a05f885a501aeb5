//! A batch crawl of domains for the Agent Skills that they publish.
