package run

import "fmt"

// framer finds the end of a JSON object, over as many reads as it takes. It checks just enough
// to notice that an object broke off and another began; the rest is the decoder's business.
type framer struct {
	size  int
	depth int
	// objects has a bit for each open bracket, the innermost lowest, set for a brace.
	objects  uint64
	inString bool
	// last is the last byte that counted: not white space between values, and not escaped.
	last byte
}

func (f *framer) scan(data []byte) (done bool, err error) {
	for f.size < len(data) {
		if f.inString {
			if err := f.scanString(data); err != nil {
				return false, err
			}
			continue
		}
		c := data[f.size]
		f.size++
		switch c {
		case ' ', '\n', '\r', '\t':
			continue
		case '"':
			f.inString = true
		case '{', '[':
			err = f.open(c)
		case '}', ']':
			done, err = f.close(c)
		case ':', ',':
		default:
			if f.last == '"' {
				err = fmt.Errorf("not valid JSON: unexpected %q after a closing quote", c)
			}
		}
		if done || err != nil {
			return done, err
		}
		f.last = c
	}
	return false, nil
}

func (f *framer) scanString(data []byte) error {
	i := f.size
	for ; i < len(data); i++ {
		switch c := data[i]; {
		case c > '"' && c != '\\':
			f.last = c
		case c == '\n':
			return errCutOff
		case f.last == '\\':
			f.last = 0
		case c == '"':
			f.size, f.inString, f.last = i+1, false, c
			return nil
		default:
			f.last = c
		}
	}
	f.size = i
	return nil
}

func (f *framer) open(c byte) error {
	inObject := f.objects&1 == 1
	switch {
	case f.depth == MaxDepth:
		return errTooDeep
	case f.depth > 0 && (inObject && f.last != ':' || !inObject && f.last != '[' && f.last != ','):
		return errCutOff
	}
	f.depth++
	f.objects <<= 1
	if c == '{' {
		f.objects |= 1
	}
	return nil
}

func (f *framer) close(c byte) (done bool, err error) {
	if (c == '}') != (f.objects&1 == 1) {
		return false, fmt.Errorf("not valid JSON: %q closes nothing", c)
	}
	f.depth--
	f.objects >>= 1
	return f.depth == 0, nil
}
