"""The Boltzmann distribution p(x) = exp(−β E(x)) / Z of a discrete problem, whose cost is E.

A *point* is a row of value numbers. A *product* q holds one distribution for each variable in one
flat vector, in which variable i has `first[i]:first[i + 1]`. A *proposal* h is what points are
drawn from, before weights or rejections turn them into draws from p.
"""
