"""Extract equation chains, numbers, tables and answers from a card's prose and formulas."""
