- front: What is the area of a triangle?
  back: $\half bh$
  extra: The height is at right angles to the base.
  tag: Area
- id: square
  front: '![](square.svg)'
  back: A square
  reverse: true
- front: A hexagon has {{c1::six}} sides and {{c2::nine}} diagonals.
- front: How many faces has a cube?
  back: It has 8.
