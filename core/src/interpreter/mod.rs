//! Runs SIL one instruction at a time.
