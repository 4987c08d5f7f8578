package web

import (
	"github.com/gofiber/fiber/v2"
)

// routes is ordered: a route is guarded by the middleware above it.
func (s *Server) routes() {
	app := s.fiber
	app.Use(s.observe, drainBody, secureHeaders, withDeadline)
	app.Get("/healthz", s.health)
	app.Get("/healthz/active", s.health)
	app.Use(s.checkHost, refuseCrossOrigin)
	app.Get("/static/:name", serveStatic)
	app.Get("/login", s.signInForm)
	app.Post("/login", s.readBody(maxSignInBytes), s.signIn)
	app.Post("/logout", s.signOut)
	app.Use(s.authorize)
	app.Get("/metrics", s.metrics.handler())
	mountProfiles(app)
	app.Use(s.refuseWhileRestoring, s.flushTraces)
	api := apiRouter{app.Group(apiPrefix)}
	s.mountBackup(api)
	app.Use(s.readBody(maxBodyBytes))

	for _, mount := range []func(pages fiber.Router, api apiRouter){
		s.mountIngest, s.mountErase, s.mountSkillWrites, s.mountOTLP, s.mountSources,
		s.mountPages, s.mountRun, s.mountPostmortems, s.mountRules, s.mountText, s.mountVersions, s.mountAudit, s.mountTrends,
	} {
		mount(app, api)
	}
	s.allRoutes = app.GetRoutes(true)
}
