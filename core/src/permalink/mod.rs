//! The state of the page as a versioned, compressed URL fragment.
