package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
)

// login is where a password is exchanged for a token, and the token last given.
type login struct {
	path  string
	mutex sync.Mutex
	token string
}

// LoggingInAt returns a client that posts the user and password to a path, and sends the access_token of the reply as
// a bearer token. A connection that has a token of its own, or no user, needs no such thing and is left as it is.
func (c *Client) LoggingInAt(path string) *Client {
	if c.connection.Token != "" || c.connection.User == "" {
		return c
	}
	return &Client{connection: c.connection, http: c.http, login: &login{path: path}}
}

func (c *Client) getLoggedIn(ctx context.Context, path string, use func(Reply) error) error {
	refused := ""
	for {
		token, err := c.tokenOtherThan(ctx, refused)
		if err != nil {
			return err
		}
		if err = c.send(ctx, path, token, nil, use); refused != "" || !RefusesCredentials(err) {
			return err
		}
		refused = token
	}
}

// RefusesCredentials reports whether an error is about who is asking rather than what was asked for.
// An expired token gets 401, and one signed with a key that has since changed gets 403.
func RefusesCredentials(err error) bool {
	status := StatusOf(err)
	return status.Code == http.StatusUnauthorized ||
		(status.Code == http.StatusForbidden && strings.Contains(strings.ToLower(status.Detail), "token"))
}

func (c *Client) tokenOtherThan(ctx context.Context, refused string) (string, error) {
	c.login.mutex.Lock()
	defer c.login.mutex.Unlock()
	if c.login.token != "" && c.login.token != refused {
		return c.login.token, nil
	}
	c.login.token = ""
	credentials, err := json.Marshal(map[string]string{"username": c.connection.User, "password": c.connection.Password})
	if err != nil {
		return "", err
	}
	err = c.send(ctx, c.login.path, "", credentials, func(reply Reply) error {
		var body struct {
			Token string `json:"access_token"`
		}
		// The decoder's error could quote a token.
		if json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(&body) != nil || body.Token == "" {
			return errors.New("the reply holds no access_token; if the server has its own way to log in, give a token instead of a password")
		}
		c.login.token = body.Token
		return nil
	})
	return c.login.token, err
}
