package web

import (
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
	"github.com/skilltriage/skilltriage/internal/core/hub"
	"github.com/skilltriage/skilltriage/internal/views"
)

func (s *Server) mountAudit(r router) {
	r.Get(api.AuditPage, s.auditPage)
	r.Get(api.SnapshotPage, s.snapshotPage)
	r.Get(api.AuditRoute, s.getAudit, filters)
	r.Get(api.SnapshotRoute, s.getSnapshot, "registry")
	r.Get(api.RegistryChecksRoute, s.getRegistryChecks)
}

func (s *Server) auditPage(c *fiber.Ctx) error {
	f, err := s.pageFilter(c)
	if err != nil {
		return err
	}
	var choices api.Choices
	var audit api.Audit
	reads := s.reads(c.UserContext())
	reads.choices(&choices, f)
	need(reads, &audit, s.query.Audit, f)
	if err := reads.Wait(); err != nil {
		return err
	}
	return render(c, views.AuditPage(s.page(c, "Audit"), f, choices, audit))
}

func (s *Server) getAudit(c *fiber.Ctx) error {
	f, err := s.apiFilter(c)
	if err != nil {
		return err
	}
	audit, err := s.query.Audit(c.UserContext(), f)
	if err != nil {
		return err
	}
	return c.JSON(audit)
}

func (s *Server) snapshotPage(c *fiber.Ctx) error {
	snapshot, f, err := s.snapshot(c)
	if err != nil {
		return err
	}
	return render(c, views.SnapshotPage(s.page(c, snapshot.Skill()+" "+snapshot.Record.Label), snapshot, f.Location()))
}

func (s *Server) getSnapshot(c *fiber.Ctx) error {
	snapshot, _, err := s.snapshot(c)
	if err != nil {
		return err
	}
	return c.JSON(snapshot)
}

// snapshot reads the version that a request names. Of the filter only the registry and the time zone count.
func (s *Server) snapshot(c *fiber.Ctx) (snapshot api.RegistrySnapshot, f api.Filter, err error) {
	id, err := pathParam(c, "id")
	if err != nil {
		return snapshot, f, err
	}
	f, err = parseFilter(c)
	if err != nil {
		return snapshot, f, err
	}
	snapshot, err = s.query.RegistrySnapshot(c.UserContext(), f.Audit.Registry, id)
	return snapshot, f, err
}

func (s *Server) getRegistryChecks(c *fiber.Ctx) error {
	id, err := pathParam(c, "id")
	if err != nil {
		return err
	}
	stored, err := s.query.Run(c.UserContext(), id)
	if err != nil {
		return err
	}
	checks, err := s.query.RegistryChecks(c.UserContext(), stored.Run)
	if err != nil {
		return err
	}
	return c.JSON(api.RegistryChecksReply{Checks: append([]hub.Check{}, checks...)})
}
