deckName: 6 Clustering
tags: [Clustering]
cards:
  - id: k-means-centroids
    notation: clustering
    given:
      X: [[1, 2], [2, 5], [3, 2], [6, 5], [8, 7]]
      g: [1, 1, 1, 2, 2]
    front: |
      A step of **$K$-means** clustering has made these assignments. Find the new centroids.

      - Cluster 1: $\val{X[1, :]}$, $\val{X[2, :]}$, $\val{X[3, :]}$
      - Cluster 2: $\val{X[4, :]}$, $\val{X[5, :]}$
    back: |
      Average each coordinate within the cluster:
      $$\mu_1=\left(\tfrac{1+2+3}{3}, \tfrac{2+5+2}{3}\right)=(2, 3)$$
      $$\mu_2=\left(\tfrac{6+8}{2}, \tfrac{5+7}{2}\right)=(7, 6)$$
    extra: Next, assign each point to its nearest centroid, and repeat until nothing changes. The result is a local optimum, so try several starts.
    checks:
      (2, 3): row(cluster_means(X, g), 1)
      (7, 6): row(cluster_means(X, g), 2)
    figure:
      kind: scatter
      x: column(X, 1)
      y: column(X, 2)
      groups: [Cluster 1, Cluster 1, Cluster 1, Cluster 2, Cluster 2]
      centroids: true

  - id: k-means-assignment
    vary:
      a: [3, 4, 5, 6]
      b: [2, 4, 7]
    where: 5 a + 3 b != 36
    variants: 8
    given:
      u: sum(((a, b) - (2, 3)) .^ 2)
      v: sum(((a, b) - (7, 6)) .^ 2)
    front: |
      In $K$-means clustering, the first centroid is $(2, 3)$ and the second is $(7, 6)$.

      To which is the point $(\val{a}, \val{b})$ **assigned**?
    back: |
      Compare the squared Euclidean distances:
      $$(\val{a}-2)^2+(\val{b}-3)^2=\val{u}$$
      $$(\val{a}-7)^2+(\val{b}-6)^2=\val{v}$$
      It is assigned to the **\val[first|second]{argmin(u, v)}** centroid.

  - id: linkages
    notation: clustering
    front: |
      Two clusters on a line are $\{1, 3\}$ and $\{6, 11\}$.

      Find their dissimilarity under **single**, **complete** and **average** linkage.
    back: |
      Of the distances between a point of each cluster, take:
      - **Single:** the smallest, $6-3=3$
      - **Complete:** the largest, $11-1=10$
      - **Average:** the mean, $(5+10+3+8)/4=6.5$
    extra: Single linkage tends to add one point at a time. The other two give more balanced dendrograms.
    checks:
      =3: single
      =10: complete

  - id: dendrogram-cut
    given:
      x: [1, 2, 5, 7, 14, 17]
      h: 4
    front: How many clusters result from **cutting this dendrogram** at height \val{h}, and which are they?
    back: |
      **Three clusters**, one for each branch that the cut crosses: {A, B}, {C, D} and {E, F}.
    extra: Similarity is shown by the height at which observations merge, not by their horizontal distance.
    checks:
      Three clusters: max(x[2] - x[1], x[4] - x[3], x[6] - x[5]) < h and min(complete_linkage(distance_matrix(x), (1, 1, 2, 2, 3, 3))) > h
    figure:
      kind: dendrogram
      data: x
      labels: [A, B, C, D, E, F]
      cut: h
      side: front
