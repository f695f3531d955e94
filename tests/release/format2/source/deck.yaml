name: Arithmetic
macros:
  half: '\frac{1}{2}'
