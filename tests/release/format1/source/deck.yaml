name: Geometry
macros:
  half: \frac{1}{2}
