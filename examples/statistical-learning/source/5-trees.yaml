deckName: 5 Decision trees
tags: [Decision trees]
cards:
  - id: node-impurity
    vary:
      c: [[10, 6, 4], [14, 4, 2], [5, 15, 5], [4, 12, 24], [30, 15, 5]]
    given:
      p: c / sum(c)
    front: |
      A node of a classification tree has the class counts $\val{c}$.

      Find its **Gini index** and its **classification error rate**.
    back: |
      The proportions are $\val{p}$. The Gini index is
      $$\begin{aligned}G&=1-\val{p[1]}^2-\val{p[2]}^2-\val{p[3]}^2\\&=\val{gini_index(c)}\end{aligned}$$
      The node predicts its largest class, so the error rate is
      $$E=1-\val{max(p)}=\val{classification_error(c)}$$
    extra: Grow a tree with the Gini index or the entropy, which are more sensitive to purity than the error rate.

  - id: gini-split
    notation: trees
    front: |
      A split of a tree has these child nodes.

      | Node | Claim | No claim |
      |---|---|---|
      | Left | 30 | 10 |
      | Right | 12 | 48 |

      Find the **weighted Gini index** of the split.
    back: |
      With two classes, a node's index is $2p(1-p)$:
      $$G_L=2\times\frac{30}{40}\times\frac{10}{40}=0.375$$
      $$G_R=2\times\frac{12}{60}\times\frac{48}{60}=0.32$$
      Weight each node by its size:
      $$\frac{40\times0.375+60\times0.32}{100}=0.342$$

  - id: cost-complexity
    notation: trees
    given:
      L: [2, 4, 7]
      R: [210, 150, 120]
    front: |
      Which subtree does **cost-complexity pruning** select at $\alpha=15$?

      | Subtree | Leaves | RSS |
      |---|---|---|
      | A | \val{L[1]} | \val{R[1]} |
      | B | \val{L[2]} | \val{R[2]} |
      | C | \val{L[3]} | \val{R[3]} |
    back: |
      Minimize $\text{RSS}+\alpha|T|$, where $|T|$ is the number of leaves:

      | Subtree | Cost |
      |---|---|
      | A | 240 |
      | B | 210 |
      | C | 225 |

      It selects **subtree B**.
    extra: A larger $\alpha$ selects a smaller tree. Choose it by cross-validation.
    checks:
      Cost: R + \alpha L
      subtree B: argmin(R + \alpha L) = 2

  - id: tree-ensembles
    front: How do **bagging**, a **random forest** and **boosting** differ in how they grow their trees?
    back: |
      - **Bagging** grows deep trees on separate bootstrap samples, and averages them to reduce the variance.
      - **A random forest** also limits each split to a random subset of the predictors, often about $\sqrt{p}$, which decorrelates the trees.
      - **Boosting** grows small trees in sequence, each on the residuals of the model so far.
    extra: Of the three, only boosting can overfit by using too many trees.
