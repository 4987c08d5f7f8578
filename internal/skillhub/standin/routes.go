package standin

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/skilltriage/skilltriage/internal/core/hub"
)

// webApp is what the real server's proxy answers, with status 200, to any path outside the API.
const webApp = `<!doctype html><html lang="en"><title>SkillHub stand-in</title>
<p>This is a stand-in for a SkillHub registry. A real one shows the skill's page here.</p></html>`

// ServeHTTP answers the read routes.
func (r *Registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	const skill = "GET /api/v1/skills/{namespace}/{slug}"
	routes := http.NewServeMux()
	routes.Handle(skill+"/versions", r.onSkill(list))
	routes.Handle(skill+"/resolve", r.onSkill(resolve))
	routes.Handle(skill+"/versions/{label}", r.onSkill(onVersion(detail)))
	routes.Handle(skill+"/versions/{label}/files", r.onSkill(onVersion(files)))
	routes.Handle(skill+"/versions/{label}/file", r.onSkill(onVersion(file)))
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, webApp) })
	routes.ServeHTTP(w, request)
}

// A skillHandler is given the versions that the caller may see, newest first.
type skillHandler func(w http.ResponseWriter, request *http.Request, rows []row)

func (r *Registry) onSkill(next skillHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		bearer := request.Header.Get("Authorization")
		manager := bearer == "Bearer "+ManagerToken
		skill := hub.Coordinate{Namespace: request.PathValue("namespace"), Slug: request.PathValue("slug")}
		switch rows := r.visible(skill, manager); {
		case bearer != "" && !manager && bearer != "Bearer "+MemberToken:
			refuse(w, http.StatusUnauthorized, "Authentication required")
		case len(rows) == 0:
			refuse(w, http.StatusBadRequest, "Skill not found: "+skill.Slug)
		case rows[0].private && bearer == "":
			refuse(w, http.StatusForbidden, "Access denied to skill: "+skill.Slug)
		default:
			next(w, request, rows)
		}
	}
}

func (r *Registry) visible(skill hub.Coordinate, manager bool) []row {
	r.mu.Lock()
	defer r.mu.Unlock()
	var rows []row
	for _, v := range slices.Backward(r.rows) {
		if v.skill == skill && (manager || v.Status == hub.Published) {
			rows = append(rows, v)
		}
	}
	return rows
}

func onVersion(next func(http.ResponseWriter, *http.Request, row)) skillHandler {
	return func(w http.ResponseWriter, request *http.Request, rows []row) {
		label := request.PathValue("label")
		i := slices.IndexFunc(rows, func(v row) bool { return v.Label == label })
		if i < 0 {
			refuse(w, http.StatusBadRequest, "Version not found: "+label)
			return
		}
		next(w, request, rows[i])
	}
}

func list(w http.ResponseWriter, request *http.Request, rows []row) {
	page, pageErr := strconv.ParseUint(cmp.Or(request.FormValue("page"), "0"), 10, 15)
	size, sizeErr := strconv.ParseUint(cmp.Or(request.FormValue("size"), "20"), 10, 15)
	if pageErr != nil || sizeErr != nil || size == 0 {
		refuse(w, http.StatusBadRequest, "Invalid request")
		return
	}
	items := []hub.Version{}
	for _, v := range rows[min(int(page*size), len(rows)):min(int((page+1)*size), len(rows))] {
		items = append(items, v.Version)
	}
	reply(w, map[string]any{"items": items, "total": len(rows), "page": page, "size": size})
}

func resolve(w http.ResponseWriter, request *http.Request, rows []row) {
	label := request.FormValue("version")
	i := slices.IndexFunc(rows, func(v row) bool { return v.Status == hub.Published && (label == "" || v.Label == label) })
	if i < 0 {
		refuse(w, http.StatusBadRequest, "Version is not published: "+label)
		return
	}
	v := rows[i]
	reply(w, map[string]any{
		"namespace": v.skill.Namespace, "slug": v.skill.Slug, "version": v.Label, "versionId": v.ID,
		"fingerprint": hub.Fingerprint(v.hashes()), "matched": nil,
	})
}

func detail(w http.ResponseWriter, _ *http.Request, v row) { reply(w, v.Version) }

func files(w http.ResponseWriter, _ *http.Request, v row) {
	items := []map[string]any{}
	for path, hash := range v.hashes() {
		items = append(items, map[string]any{"filePath": path, "fileSize": len(v.files[path]), "sha256": hash})
	}
	reply(w, items)
}

func file(w http.ResponseWriter, request *http.Request, v row) {
	content, ok := v.files[request.FormValue("path")]
	if !ok {
		refuse(w, http.StatusBadRequest, "File not found: "+request.FormValue("path"))
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = io.WriteString(w, content)
}

func reply(w http.ResponseWriter, data any) { wrap(w, http.StatusOK, 0, "Fetched successfully", data) }

func refuse(w http.ResponseWriter, status int, message string) { wrap(w, status, status, message, nil) }

func wrap(w http.ResponseWriter, status, code int, message string, data any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// An error here means that the caller has gone.
	_ = json.NewEncoder(w).Encode(map[string]any{"code": code, "msg": message, "data": data, "timestamp": time.Now().UTC()})
}
