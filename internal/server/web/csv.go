package web

import (
	"encoding/csv"
	"regexp"
	"strings"
	"unicode"

	"github.com/gofiber/fiber/v2"
)

// formulaStart finds where a spreadsheet could begin a formula: at the start of a cell or, since it may split a file at
// semicolons or tabs instead of commas, after one of those or a line break.
var formulaStart = regexp.MustCompile(`(^|[;\t\r\n])([\pZ\p{Cf}"]*[-+=@－＋＝＠])`)

// sendCSV answers with a file in which no cell can become a formula.
func sendCSV(c *fiber.Ctx, name string, rows [][]string) error {
	for _, row := range rows {
		for i, cell := range row {
			row[i] = formulaStart.ReplaceAllString(cell, "$1'$2")
			if strings.IndexFunc(cell, unicode.IsControl) == 0 {
				row[i] = "'" + row[i]
			}
		}
	}
	c.Attachment(name)
	c.Set(fiber.HeaderContentType, "text/csv; charset=utf-8")
	// Without a byte order mark, Excel takes the file for one in the system's code page.
	c.Response().SetBodyString("\ufeff")
	return csv.NewWriter(c).WriteAll(rows)
}
