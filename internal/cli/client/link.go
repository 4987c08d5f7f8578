package client

// Link returns the address of one of the server's pages, given its path and query. It holds no password.
func (c *Client) Link(page string) string {
	base := *c.base
	base.User = nil
	return base.String() + page
}
