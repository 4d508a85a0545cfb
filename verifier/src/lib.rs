//! Nets and formulas in, verdicts and traces out.
