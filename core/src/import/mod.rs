//! Finds the SIL in whatever people paste, and indexes compiler logs.
