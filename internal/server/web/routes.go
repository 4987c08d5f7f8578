package web

import (
	"github.com/gofiber/fiber/v2"

	"github.com/skilltriage/skilltriage/internal/api"
)

// routes is ordered: a route is guarded by the middleware above it.
func (s *Server) routes() {
	app, r := s.fiber, router{s.fiber}
	app.Use(s.observe, drainBody, secureHeaders, withDeadline)
	r.Get(api.HealthRoute, s.health)
	r.Get(api.ActiveHealthRoute, s.health)
	app.Use(s.checkHost, refuseCrossOrigin)
	app.Get("/static/:name", serveStatic)
	r.Get(api.SignInPage, s.signInForm)
	r.Post(api.SignInPage, s.readBody(maxSignInBytes, s.signIn))
	r.Post(api.SignOutForm, s.signOut)
	app.Use(s.authorize)
	r.Get(api.MetricsRoute, s.metrics.handler())
	mountProfiles(app)
	app.Use(s.refuseWhileRestoring, s.flushTraces)
	s.mountBackup(r)
	app.Use(s.readBody(maxBodyBytes, (*fiber.Ctx).Next))

	for _, mount := range []func(router){
		s.mountIngest, s.mountErase, s.mountSkillWrites, s.mountOTLP, s.mountSources,
		s.mountPages, s.mountProblems, s.mountRun, s.mountPostmortems, s.mountRules, s.mountText, s.mountVersions, s.mountAudit, s.mountTrends,
	} {
		mount(r)
	}
	s.allRoutes = app.GetRoutes(true)
}
