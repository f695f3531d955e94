cards:
  - front: What is 6 × 7?
    back: 6 × 7 = 48
  - id: two-errors
    front: Add 2 to 2, and 3 to 3.
    back: 2 + 2 = 5, and 3 + 3 = 5
  - front: Is 1 + 1 = 3 true?
    back: No.
  - front: Name the operator.
    back: $\oops{x}$
  - front: What is half of 10?
    back: $\half \cdot 10 = 5$
    reverse: true
  - front: A square has {{c1::four}} sides and {{c2::two}} diagonals.
    extra: '![](square.svg)'
  - front: What is $\val{n}$ squared?
    back: $\val{n}^2 = \val{n^2}$
    vary: {n: [2, 3, 4]}
  - front: What does a scree plot show?
    back: The eigenvalues, in descending order.
    figure: {kind: scree, eigenvalues: [5, 3, 2]}
