//! The web console: its server, and the page that it serves.
