package web

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/run"
	"github.com/skilltriage/skilltriage/internal/core/skill"
	"github.com/skilltriage/skilltriage/internal/core/triage"
	"github.com/skilltriage/skilltriage/internal/ingest"
)

// Limits on what is sent about a skill, in bytes.
const (
	maxNameBytes  = 256
	maxSkillBytes = 2 << 20
	maxNoteBytes  = 1 << 10
)

// maxExtras bounds a version's aliases and notes together.
const maxExtras = 100

func (s *Server) mountSkillWrites(r router) {
	r.Post(api.VersionsRoute, s.postVersions)
	r.Put(api.RulesRoute, s.putRules, "project", "origin", "force")
	r.Post(api.LabelsRoute, s.postLabels)
}

func checkName(what, name string) error {
	if strings.TrimSpace(name) == "" || len(name) > maxNameBytes || !utf8.ValidString(name) {
		return badRequest("%s must be text of 1 to %d bytes", what, maxNameBytes)
	}
	return nil
}

func skillToWrite(c *fiber.Ctx) (string, error) {
	name, err := skillParam(c)
	return name, cmp.Or(err, checkName("the skill's name", name))
}

type sentVersion struct {
	Label       looseText            `json:"version"`
	PublishedAt looseText            `json:"published_at"`
	WithdrawnAt looseText            `json:"withdrawn_at"`
	Body        string               `json:"body"`
	Hash        string               `json:"body_sha256"`
	Origin      skill.Origin         `json:"origin"`
	Sentinel    string               `json:"sentinel"`
	Tokens      oneOrMany[looseText] `json:"tokens"`
	Project     string               `json:"project"`
	Package     looseText            `json:"package_version"`
	Aliases     []string             `json:"aliases"`
	Notes       []string             `json:"notes"`
}

func (s *Server) postVersions(c *fiber.Ctx) error {
	name, err := skillToWrite(c)
	if err != nil {
		return err
	}
	var sent oneOrMany[sentVersion]
	if err := decodeJSON(c, &sent); err != nil {
		return err
	}
	versions := make([]skill.Version, len(sent))
	for i, v := range sent {
		if err := checkName("version", string(v.Label)); err != nil {
			return err
		}
		versions[i], err = v.version(name)
		if err != nil {
			return badRequest("version %q: %v", v.Label, err)
		}
	}
	if err := s.writer.AddVersions(c.UserContext(), versions...); err != nil {
		return err
	}
	return c.JSON(api.Accepted{Accepted: len(versions)})
}

func (sent sentVersion) version(name string) (skill.Version, error) {
	if len(sent.Body) > maxSkillBytes {
		return skill.Version{}, fmt.Errorf("body is over %d bytes", maxSkillBytes)
	}
	v := skill.Version{Skill: name, Label: strings.TrimSpace(string(sent.Label))}
	if sent.Body != "" {
		v = skill.NewVersion(name, v.Label, time.Time{}, sent.Body)
	}
	switch hash, whole := skill.ParseHash(sent.Hash); {
	case sent.Hash == "":
	case !whole:
		return v, errors.New("body_sha256 must be 64 hex digits")
	case sent.Body == "":
		v.FileHash, v.CanonicalHash = hash, hash
	case !v.HasHash(hash):
		return v, errors.New("body_sha256 is the hash neither of body nor of its canonical form")
	}
	v.Origin = cmp.Or(sent.Origin, skill.FromAPI)
	if v.Origin != skill.FromAPI && v.Origin != skill.FromGit {
		return v, fmt.Errorf("origin is %q: want api or git", v.Origin)
	}
	v.Project, v.Package, v.Aliases, v.Notes = strings.TrimSpace(sent.Project), string(sent.Package), sent.Aliases, sent.Notes
	tooLong := func(text string) bool { return len(text) > maxNoteBytes }
	if extras := slices.Concat([]string{v.Project, v.Package}, v.Aliases, v.Notes); len(extras) > maxExtras || slices.ContainsFunc(extras, tooLong) {
		return v, fmt.Errorf("project, package_version, aliases and notes may be %d texts of up to %d bytes", maxExtras, maxNoteBytes)
	}
	v.Sentinel = cmp.Or(sent.Sentinel, v.Sentinel)
	for _, text := range sent.Tokens {
		n, err := strconv.Atoi(string(text))
		if err != nil || n <= 0 {
			return v, fmt.Errorf("tokens: want a whole number above 0, got %q", text)
		}
		v.Tokens = append(v.Tokens, n)
	}
	return v, cmp.Or(parseOptionalTime(&v.PublishedAt, "published_at", sent.PublishedAt), parseOptionalTime(&v.WithdrawnAt, "withdrawn_at", sent.WithdrawnAt))
}

func parseOptionalTime(dest *time.Time, field string, text looseText) (err error) {
	if text == "" {
		return nil
	}
	*dest, err = run.ParseTime(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}

func (s *Server) putRules(c *fiber.Ctx) error {
	name, err := skillToWrite(c)
	if err != nil {
		return err
	}
	rules := ingest.Rules{Skill: name, Project: strings.TrimSpace(c.Query("project")), Source: rawBody(c), Author: visitorOf(c).name}
	rules.Origin = c.Query("origin", api.RulesFromAPI)
	if rules.Origin != api.RulesFromAPI && rules.Origin != api.RulesFromSync {
		return badRequest("parameter origin: want api or sync")
	}
	rules.Force, err = strconv.ParseBool(c.Query("force", "false"))
	if err != nil {
		return badRequest("parameter force: want true or false")
	}
	var reply api.RulesSaved
	reply.Changed, err = s.writer.PutRules(c.UserContext(), rules)
	if err != nil {
		return err
	}
	return c.JSON(reply)
}

func (s *Server) postLabels(c *fiber.Ctx) error {
	var sent oneOrMany[struct {
		Skill   string `json:"skill"`
		Request string `json:"request"`
		Wanted  *bool  `json:"wanted"`
	}]
	if err := decodeJSON(c, &sent); err != nil {
		return err
	}
	labels := make([]triage.Label, len(sent))
	for i, label := range sent {
		if err := checkName(fmt.Sprintf("label %d: skill", i+1), label.Skill); err != nil {
			return err
		}
		key := run.RequestKey(label.Request)
		if key == 0 || label.Wanted == nil {
			return badRequest("label %d: give request and wanted", i+1)
		}
		labels[i] = triage.Label{Skill: strings.TrimSpace(label.Skill), RequestKey: key, Wanted: *label.Wanted}
	}
	if err := s.writer.AddLabels(c.UserContext(), labels); err != nil {
		return err
	}
	return c.JSON(api.Accepted{Accepted: len(labels)})
}
