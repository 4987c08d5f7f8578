package run

import "github.com/skilltriage/skilltriage/internal/core/redact"

// Redact removes the secrets from all the free text of r. Call it after Normalize, which hashes the bodies.
func (r *Record) Redact() {
	redactAll(&r.Request, &r.Workdir, &r.URL, &r.RenderedPrompt)
	if r.Response != nil {
		redactAll(r.Response)
	}
	for name, value := range r.Attributes {
		if clean := redact.Field(name, value); clean != value {
			r.Attributes[name] = clean
		}
	}
	if r.Selection != nil {
		r.Selection.Redact()
	}
	for i := range r.Calls {
		r.Calls[i].Redact()
	}
	for i := range r.Injected {
		r.Injected[i].Redact()
	}
}

// Redact removes the secrets from the candidates' descriptions.
func (s *Selection) Redact() {
	for i := range s.Candidates {
		s.Candidates[i].Description = redact.Repeated(s.Candidates[i].Description)
	}
}

// Redact removes the secrets from the call's texts.
func (c *Call) Redact() { redactAll(&c.Command, &c.Path, &c.Dir, &c.Input, &c.Output) }

// Redact removes the secrets from the load's texts. Its hash stays that of the body as it was.
func (in *Injection) Redact() {
	in.Body = redact.Repeated(in.Body)
	redactAll(&in.Arguments, &in.Dir, &in.URL)
}

func redactAll(texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = redact.Text(*text)
		}
	}
}
