package sema

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
)

// foldFunction evaluates an elemental intrinsic function for scalar arguments.
func foldFunction(name string, t Type, args []*Constant) (Value, bool) {
	x := args[0]
	switch name {
	case "merge":
		if args[2].Bool {
			return x.Value, true
		}
		return args[1].Value, true
	case "max", "min":
		return foldExtreme(name == "max", args)
	case "achar", "char":
		return Value{Str: string([]byte{byte(x.Int)})}, 0 <= x.Int && x.Int <= math.MaxUint8
	}
	switch x.Of.Category {
	case Character:
		return foldCharacter(name, args)
	case Integer:
		return foldIntegerFunction(name, t, args)
	default:
		numbers := make([]number, len(args))
		for i, arg := range args {
			if ok := arg == nil; !ok {
				if numbers[i], ok = arg.number(); !ok {
					return Value{}, false
				}
			}
		}
		if x.Of.Category == Complex {
			return foldComplexFunction(name, numbers[0]).value(t)
		}
		if name == "cmplx" {
			return number{numbers[0].re, numbers[1].re}.value(t)
		}
		return number{re: foldRealFunction(name, realModels[x.Of.Kind], mapped(numbers, func(n number) *big.Float { return n.re }))}.value(t)
	}
}

func foldExtreme(greatest bool, args []*Constant) (Value, bool) {
	best, length := args[0], 0
	for _, arg := range args {
		order, ok := compare(arg, best)
		if !ok {
			return Value{}, false
		}
		if length = max(length, len(arg.Str)); order != 0 && order > 0 == greatest {
			best = arg
		}
	}
	v := best.Value
	v.Str = padded(v.Str, length)
	return v, true
}

func foldCharacter(name string, args []*Constant) (Value, bool) {
	s := args[0].Str
	switch name {
	case "iachar", "ichar":
		if len(s) == 1 {
			return Value{Int: int64(s[0])}, true
		}
	case "len_trim":
		return Value{Int: int64(len(strings.TrimRight(s, " ")))}, true
	case "adjustl":
		return Value{Str: padded(strings.TrimLeft(s, " "), len(s))}, true
	case "adjustr":
		trimmed := strings.TrimRight(s, " ")
		return Value{Str: s[len(trimmed):] + trimmed}, true
	case "lge", "lgt", "lle", "llt":
		order, _ := compare(args[0], args[1])
		return Value{Bool: holds(map[string]Op{"lge": Ge, "lgt": Gt, "lle": Le, "llt": Lt}[name], order)}, true
	case "index", "scan", "verify":
		other, found := args[1].Str, 0
		for i := range len(s) + 1 {
			match := strings.HasPrefix(s[i:], other)
			if name != "index" {
				match = i < len(s) && strings.IndexByte(other, s[i]) >= 0 == (name == "scan")
			}
			if match && (found == 0 || args[2] != nil && args[2].Bool) {
				found = i + 1
			}
		}
		return Value{Int: int64(found)}, true
	}
	return Value{}, false
}

func foldIntegerFunction(name string, t Type, args []*Constant) (Value, bool) {
	a, b := args[0].Int, int64(0)
	if len(args) > 1 && args[1] != nil {
		b = args[1].Int
	}
	switch name {
	case "abs", "sign":
		if a < 0 != (b < 0) {
			return foldInteger(Sub, t, 0, a)
		}
		return Value{Int: a}, true
	case "dim":
		return foldInteger(Sub, t, max(a, b), b)
	case "mod", "modulo":
		if b == 0 {
			return Value{}, false
		}
		r := a % b
		if name == "modulo" && r != 0 && r < 0 != (b < 0) {
			r += b
		}
		return Value{Int: r}, true
	}
	if t.Kind > 8 || slices.ContainsFunc(args, func(c *Constant) bool { return c != nil && c.Of.Kind > 8 }) {
		return Value{}, false
	}
	result, ok := foldBits(name, t, args)
	return fromBits(t, result), ok && t.Category != Real
}

// foldBits evaluates the bit functions. A logical result is 0 or 1.
func foldBits(name string, t Type, args []*Constant) (uint64, bool) {
	var u [3]uint64
	for i, arg := range args {
		if arg != nil {
			u[i] = toBits(arg.Of, arg.Value)
		}
	}
	i, j, k, width := u[0], u[1], u[2], uint64(8*args[0].Of.Kind)
	low := func(n uint64) uint64 { return 1<<n - 1 }
	truth := map[bool]uint64{true: 1}
	switch name {
	case "ishft":
		if shift := args[1].Int; shift < 0 {
			return i >> uint64(-shift), true
		}
		return i << j, true
	case "ishftc":
		if args[2] == nil {
			k = width
		}
		if k == 0 || k > width {
			return 0, false
		}
		shift, field := uint64(args[1].Int%int64(k)+int64(k))%k, i&low(k)
		return i&^low(k) | (field<<shift|field>>(k-shift))&low(k), true
	}
	result, ok := map[string]uint64{
		"iand": i & j, "ior": i | j, "ieor": i ^ j, "not": ^i,
		"shiftl": i << j, "shiftr": i >> j, "shifta": uint64(args[0].Int >> j),
		"ibset": i | 1<<j, "ibclr": i &^ (1 << j), "btest": i >> j & 1, "ibits": i >> j & low(k),
		"dshiftl": i<<k | j>>(width-k), "dshiftr": i<<(width-k) | j>>k, "merge_bits": i&k | j&^k,
		"maskr": low(i), "maskl": ^low(uint64(8*t.Kind) - i),
		"popcnt": uint64(bits.OnesCount64(i)), "poppar": uint64(bits.OnesCount64(i) & 1),
		"leadz": width - uint64(bits.Len64(i)), "trailz": min(uint64(bits.TrailingZeros64(i)), width),
		"bge": truth[i >= j], "bgt": truth[i > j], "ble": truth[i <= j], "blt": truth[i < j],
	}[name]
	return result, ok
}

func foldComplexFunction(name string, z number) number {
	switch name {
	case "abs":
		return number{re: sqrt(z.norm())}
	case "aimag":
		return number{re: z.im}
	case "conjg":
		return number{z.re, neg(z.im)}
	case "sqrt":
		larger := sqrt(ldexp(add(sqrt(z.norm()), abs(z.re)), -1))
		if larger.Sign() == 0 {
			return number{larger, z.im}
		}
		smaller := ldexp(quo(abs(z.im), larger), -1)
		if z.re.Sign() < 0 {
			return number{smaller, withSign(larger, z.im)}
		}
		return number{larger, withSign(smaller, z.im)}
	case "exp":
		if radius := exp(z.re); radius != nil {
			return number{mul(radius, cos(z.im)), mul(radius, sin(z.im))}
		}
	case "log":
		if norm := z.norm(); norm.Sign() > 0 {
			return number{ldexp(log(norm), -1), atan2(z.im, z.re)}
		}
	}
	return number{}
}

// foldRealFunction returns nil where the function is undefined or is left to the program.
func foldRealFunction(name string, model realModel, args []*big.Float) *big.Float {
	x := args[0]
	if f := realFunctions[name]; f != nil {
		return f(widened(x))
	}
	exponent := x.MantExp(nil)
	spacing := ldexp(integer(1), max(exponent, model.minExponent)-model.digits)
	switch name {
	case "exponent":
		return integer(int64(exponent))
	case "fraction":
		return ldexp(x, -exponent)
	case "rrspacing":
		return ldexp(abs(x), model.digits-exponent)
	case "spacing":
		if tiny := ldexp(integer(1), model.minExponent-1); x.Sign() == 0 || spacing.Cmp(tiny) < 0 {
			return tiny
		}
		return spacing
	}
	if len(args) < 2 || args[1] == nil {
		return nil
	}
	y := args[1]
	switch n, _ := y.Int64(); {
	case name == "sign":
		return withSign(x, y)
	case name == "dim" && x.Cmp(y) > 0:
		return sub(x, y)
	case name == "dim":
		return integer(0)
	case name == "hypot":
		return sqrt(number{x, y}.norm())
	case name == "atan2":
		return atan2(x, y)
	case (name == "mod" || name == "modulo") && y.Sign() != 0:
		return remainder(x, y, name == "modulo")
	case name == "scale" && max(n, -n) < 1<<16:
		return ldexp(x, int(n))
	case name == "set_exponent" && max(n, -n) < 1<<16:
		return ldexp(x, int(n)-exponent)
	case name == "nearest" && x.Sign() != 0:
		if exponent > model.minExponent && x.Sign() != y.Sign() && x.MinPrec() == 1 {
			spacing = ldexp(spacing, -1) // numbers are denser below a power of two
		}
		return add(x, withSign(spacing, y))
	}
	return nil
}

// remainder is exact. It has the sign of x, or for modulo that of y.
func remainder(x, y *big.Float, modulo bool) *big.Float {
	x = newFloat().SetPrec(uint(workingPrecision + max(x.MantExp(nil)-y.MantExp(nil), 0))).Set(x)
	r := sub(x, mul(trunc(quo(x, y)), y))
	if !modulo {
		return withSign(r, x)
	}
	if r.Sign() != 0 && r.Sign() != y.Sign() {
		r = add(r, y)
	}
	return withSign(r, y)
}
