//! Natural loops and their nesting.
