deckName: 4 Time series
tags: [Time series]
cards:
  - id: sample-autocorrelation
    notation: time-series
    front: Find the **lag-1 sample autocorrelation** of the series $y=(2, 4, 5, 7, 7)$.
    back: |
      The mean is $\bar{y}=5$, so the deviations are $(-3, -1, 0, 2, 2)$. Divide the sum of the products of neighbors by the sum of all squares:
      $$r_1=\frac{3+0+0+4}{9+1+0+4+4}\approx0.389$$
    checks:
      5: mean(y)
      (-3, -1, 0, 2, 2): y - mean(y)
      9+1+0+4+4: (y - mean(y)) .^ 2

  - id: identify-from-acf
    given:
      r: [0.71, 0.48, 0.35, 0.23, 0.16, 0.13, 0.07, 0.06, 0.02, 0.03]
    front: 'Which model does this **autocorrelation plot** suggest: white noise, a stationary AR(1) or a random walk?'
    back: |
      A **stationary AR(1)**, whose autocorrelations decay geometrically: $\rho_k=\beta_1^k$.

      Those of white noise would stay near zero, and those of a random walk would start near one and fall slowly.
    checks:
      stationary AR(1): r[1] > 1.96 / sqrt(120) and r[1] < 0.9 and all(abs(r - r[1] ^ integers_until(10)) < 0.05)
    figure: {kind: acf, correlations: r, n: 120, side: front}

  - id: ar1-forecast
    notation: time-series
    vary:
      a: [4, 6, 10]
      b: [0.5, 0.6, 0.8]
      v: [14, 18, 28]
    variants: 8
    front: |
      An **AR(1)** model $y_t=\beta_0+\beta_1y_{t-1}+\varepsilon_t$ has $\beta_0=\val{a}$ and $\beta_1=\val{b}$. The last observation is $y_T=\val{v}$.

      Forecast two steps ahead.
    back: |
      Set the future errors to zero, and substitute each forecast into the next:
      $$\hat{y}_{T+1}=\val{a}+\val{b}\times\val{v}=\val{forecasts[1]}$$
      $$\hat{y}_{T+2}=\val{a}+\val{b}\times\val{forecasts[1]}=\val{forecasts[2]}$$
    extra: The forecasts converge to the stationary mean, $\val{a}/(1-\val{b})=\val{a / (1 - b)}$.

  - id: random-walk-interval
    notation: time-series
    given:
      k: integers_until(5) - 1
      f: last_element(y) + drift k
      m: 2 std(first_differences(y)) sqrt(k)
    front: |
      A **random walk** with drift has the values $y=(20, 24, 25, 30, 29, 30)$.

      Forecast 4 steps ahead, with an approximate 95% interval of two standard errors.
    back: |
      The changes are $(4, 1, 5, -1, 1)$, with mean $\bar{c}=2$ and standard deviation $s_c\approx2.449$.
      $$\hat{y}_{T+4}=30+4\times2=38$$
      The variances of the steps add, so the margin is $2\times2.449\sqrt{4}\approx9.8$ and the interval is $(28.2, 47.8)$.
    checks:
      (4, 1, 5, -1, 1): first_differences(y)
      \bar{c}=2: mean(first_differences(y))
      s_c\approx2.449: std(first_differences(y))
      38: f[5]
      9.8: m[5]
      (28.2, 47.8): (f[5] - m[5], f[5] + m[5])
    figure:
      kind: line
      y: {Observed: y, Forecast: f}
      x: {Forecast: len(y)}
      lower: f - m
      upper: f + m
      band: 95% interval
      xlabel: Time

  - id: exponential-smoothing
    vary:
      w: [0.6, 0.7, 0.8]
      s: [50, 60]
      y: [[56, 48], [64, 70], [45, 58]]
    variants: 8
    given:
      S: exponential_smoothing(y, 1 - w, s)
    front: |
      **Exponential smoothing** gives the weight $w=\val{w}$ to the previous smoothed value, which is now \val{s}. The next two observations are \val{y[1]} and \val{y[2]}.

      Find the smoothed value after both.
    back: |
      Apply $\hat{s}_t=(1-w)y_t+w\hat{s}_{t-1}$ twice:
      $$\val{1 - w}\times\val{y[1]}+\val{w}\times\val{s}=\val{S[1]}$$
      $$\val{1 - w}\times\val{y[2]}+\val{w}\times\val{S[1]}=\val{S[2]}$$
    extra: A larger $w$ gives a smoother series, which reacts more slowly.
