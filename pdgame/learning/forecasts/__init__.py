"""Weakly calibrated forecasts (Kakade and Foster, 2004).

An outcome x and its forecast p lie in the unit box. A grid of step 1/M cuts the box into simplices,
and w_v(p) is the weight of the vertex v in p. A *table* holds S_v, the sum of w_v(p)(x − p) over
past rounds, and the *error field* is e(p) = Σ_v w_v(p) S_v. Each forecast is a fixed point of
p ↦ clip(p + e(p)). Its *defect* ε is the most that e(p)·(x − p) can be. Whatever the outcomes,

    Σ_v |S_v|² ≤ Σ_rounds (|x − p|² + 2ε),

so every S_v grows more slowly than the number of rounds. The solvers work on z = M p.
"""
