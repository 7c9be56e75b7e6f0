package sema

import (
	"math/big"
	"sync"
)

// gfortran folds the elementary functions with correct rounding, which package math
// does not promise. These evaluate them with many spare bits, to be rounded once.
// Each result has the precision of the operands, and is nil outside the function's domain.

const workingPrecision = 320

func newFloat() *big.Float           { return new(big.Float).SetPrec(workingPrecision) }
func integer(i int64) *big.Float     { return newFloat().SetInt64(i) }
func add(x, y *big.Float) *big.Float { return new(big.Float).Add(x, y) }
func sub(x, y *big.Float) *big.Float { return new(big.Float).Sub(x, y) }
func mul(x, y *big.Float) *big.Float { return new(big.Float).Mul(x, y) }
func quo(x, y *big.Float) *big.Float { return new(big.Float).Quo(x, y) }
func neg(x *big.Float) *big.Float    { return new(big.Float).Neg(x) }
func abs(x *big.Float) *big.Float    { return new(big.Float).Abs(x) }

func ldexp(x *big.Float, n int) *big.Float { return new(big.Float).SetMantExp(x, n) }

// one returns 1 with the precision of x.
func one(x *big.Float) *big.Float { return new(big.Float).SetPrec(x.Prec()).SetInt64(1) }

func withSign(x, sign *big.Float) *big.Float {
	if x.Signbit() != sign.Signbit() {
		return neg(x)
	}
	return x
}

// widened adds the bits that cancel when x is very small or very large.
func widened(x *big.Float) *big.Float {
	exponent := x.MantExp(nil)
	return new(big.Float).SetPrec(x.Prec() + uint(max(exponent, -exponent))).Set(x)
}

func trunc(x *big.Float) *big.Float {
	i, _ := x.Int(nil)
	return withSign(one(x).SetInt(i), x)
}

func floor(x *big.Float) *big.Float {
	if x.Sign() < 0 && !x.IsInt() {
		return sub(trunc(x), one(x))
	}
	return trunc(x)
}

func round(x *big.Float) *big.Float { return trunc(add(x, withSign(ldexp(one(x), -1), x))) }

func exceeds(x *big.Float, limit int64) bool { return abs(x).Cmp(integer(limit)) > 0 }

var realFunctions = map[string]func(*big.Float) *big.Float{
	"abs": abs, "aint": trunc, "anint": round, "nint": round, "floor": floor,
	"ceiling": func(x *big.Float) *big.Float { return neg(floor(neg(x))) },
	"sqrt":    sqrt, "exp": exp, "log": log, "sin": sin, "cos": cos, "atan": atan, "erf": erf, "gamma": gamma,
	"tan":  func(x *big.Float) *big.Float { return quo(sin(x), cos(x)) },
	"asin": func(x *big.Float) *big.Float { return atan2(x, cathetus(x)) },
	"acos": func(x *big.Float) *big.Float { return atan2(cathetus(x), x) },
	"log10": func(x *big.Float) *big.Float {
		return then(log(x), func(l *big.Float) *big.Float { return quo(l, log(integer(10))) })
	},
	"erfc": func(x *big.Float) *big.Float {
		return then(erf(x), func(e *big.Float) *big.Float { return sub(one(e), e) })
	},
	"sinh": func(x *big.Float) *big.Float {
		return then(exp(x), func(e *big.Float) *big.Float { return ldexp(sub(e, quo(one(e), e)), -1) })
	},
	"cosh": func(x *big.Float) *big.Float {
		return then(exp(x), func(e *big.Float) *big.Float { return ldexp(add(e, quo(one(e), e)), -1) })
	},
	"tanh": func(x *big.Float) *big.Float {
		return then(exp(ldexp(x, 1)), func(e *big.Float) *big.Float { return quo(sub(e, one(e)), add(e, one(e))) })
	},
	"asinh": func(x *big.Float) *big.Float { return withSign(log(add(abs(x), sqrt(add(mul(x, x), one(x))))), x) },
	"acosh": func(x *big.Float) *big.Float {
		return then(sqrt(sub(mul(x, x), one(x))), func(r *big.Float) *big.Float { return log(add(x, r)) })
	},
	"atanh": func(x *big.Float) *big.Float {
		if abs(x).Cmp(one(x)) >= 0 {
			return nil
		}
		return ldexp(log(quo(add(one(x), x), sub(one(x), x))), -1)
	},
	"log_gamma": func(x *big.Float) *big.Float {
		if x.Cmp(integer(1)) == 0 || x.Cmp(integer(2)) == 0 {
			return integer(0)
		}
		return then(then(gamma(x), abs), log)
	},
}

// then returns f(x), or nil if x is nil.
func then(x *big.Float, f func(*big.Float) *big.Float) *big.Float {
	if x == nil {
		return nil
	}
	return f(x)
}

// series adds up first and the terms that next makes, each from the one before, until they no longer count.
func series(first *big.Float, next func(term *big.Float, k int64) *big.Float) *big.Float {
	sum := first
	for k, term := int64(1), first; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(sum.Prec()); k++ {
		if term = next(term, k); term.Sign() != 0 {
			sum = add(sum, term)
		}
	}
	return sum
}

func sqrt(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return nil
	}
	return new(big.Float).Sqrt(x)
}

func cathetus(x *big.Float) *big.Float { return sqrt(sub(one(x), mul(x, x))) }

func exp(x *big.Float) *big.Float {
	if exceeds(x, 12000) { // beyond every kind
		return nil
	}
	const halvings = 20
	small := ldexp(x, -halvings)
	y := series(one(x), func(term *big.Float, k int64) *big.Float { return quo(mul(term, small), integer(k)) })
	for range halvings {
		y = mul(y, y)
	}
	return y
}

// oddSeries returns x + ratio*x/3 + ratio²*x/5 + ...: atanh(x) for the ratio x², and atan(x) for -x².
func oddSeries(x, ratio *big.Float) *big.Float {
	return series(x, func(term *big.Float, k int64) *big.Float {
		return quo(mul(mul(term, ratio), integer(2*k-1)), integer(2*k+1))
	})
}

func log(x *big.Float) *big.Float {
	if x.Sign() <= 0 {
		return nil
	}
	// Each square root halves the logarithm, and the series then converges fast.
	const roots = 20
	for range roots {
		x = sqrt(x)
	}
	z := quo(sub(x, one(x)), add(x, one(x)))
	return ldexp(oddSeries(z, mul(z, z)), roots+1)
}

func pow(x, y *big.Float) *big.Float {
	if x.Sign() == 0 && y.Sign() > 0 {
		return integer(0)
	}
	return then(log(x), func(l *big.Float) *big.Float { return exp(mul(l, y)) })
}

func atan(x *big.Float) *big.Float {
	const halvings = 4
	for range halvings {
		x = quo(x, add(one(x), sqrt(add(one(x), mul(x, x)))))
	}
	return ldexp(oddSeries(x, neg(mul(x, x))), halvings)
}

// pi returns π with the precision of like.
func pi(like *big.Float) *big.Float {
	if usual := usualPi(); like.Prec() <= usual.Prec() {
		return one(like).Set(usual)
	}
	return ldexp(atan(one(like)), 2)
}

var usualPi = sync.OnceValue(func() *big.Float { return ldexp(atan(integer(1).SetPrec(2*workingPrecision)), 2) })

func atan2(y, x *big.Float) *big.Float {
	switch {
	case x == nil || y == nil || x.Sign() == 0 && y.Sign() == 0:
		return nil
	case x.Sign() == 0:
		return withSign(ldexp(pi(y), -1), y)
	case x.Sign() < 0:
		return add(atan(quo(y, x)), withSign(pi(y), y))
	}
	return atan(quo(y, x))
}

func sin(x *big.Float) *big.Float {
	if turn := ldexp(pi(x), 1); exceeds(x, 4) {
		x = sub(x, mul(round(quo(x, turn)), turn))
	}
	ratio := neg(mul(x, x))
	return series(x, func(term *big.Float, k int64) *big.Float { return quo(mul(term, ratio), integer(2*k*(2*k+1))) })
}

func cos(x *big.Float) *big.Float { return sin(add(x, ldexp(pi(x), -1))) }

func erf(x *big.Float) *big.Float {
	if exceeds(x, 8) { // erfc would have too few bits left
		return nil
	}
	square := mul(x, x)
	sum := series(x, func(term *big.Float, k int64) *big.Float { return quo(ldexp(mul(term, square), 1), integer(2*k+1)) })
	return ldexp(quo(mul(sum, exp(neg(square))), sqrt(pi(x))), 1)
}

// gamma sums the series of the lower incomplete gamma function, up to a point past which the integral is negligible.
func gamma(x *big.Float) *big.Float {
	if exceeds(x, 200) || x.Sign() <= 0 && x.IsInt() {
		return nil
	}
	end := integer(1000)
	sum := series(quo(one(x), x), func(term *big.Float, k int64) *big.Float { return quo(mul(term, end), add(x, integer(k))) })
	return mul(sum, exp(sub(mul(x, log(end)), end)))
}
