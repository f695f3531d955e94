# yaml-language-server: $schema=../schemas/cards.schema.json
deckName: First cards
cards:
  # Change any number in an answer, and `make` reports the correct value.
  - id: compound-interest
    tag: Interest
    front: What does 1,000 grow to in 10 years at 5% a year?
    back: $1000(1.05)^{10}=1628.89$

  - id: components-for-90
    tag: PCA
    front: Eigenvalues are $\lambda=(5, 3, 1.5, 0.5)$. How many components reach 90%?
    back: $\text{CEV}_3=9.5/10=0.95$, so keep the **first three**.
    checks:
      first three: components_for(\lambda, 0.9)
    figure: {kind: scree, eigenvalues: \lambda, threshold: 0.9}

  # Each review of this card shows different numbers. \val prints a computed value.
  - id: first-share
    tag: PCA
    vary:
      a: {from: 4, to: 9}
      b: [1, 2, 3]
    where: a > 2 b
    given: {\lambda: "(a, b, 1)"}
    front: A PCA has eigenvalues $\val{\lambda}$. What share does PC1 explain?
    back: $\val{a}/\val{sum(\lambda)}\approx\val[3]{PVE_1}$, or \val[1%]{PVE_1}.
    figure: {kind: scree, eigenvalues: \lambda}

  - id: continuity
    tag: Functions
    front: A function that is differentiable on $\R$ is also {{c1::continuous}}.
