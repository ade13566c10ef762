package config

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"
)

// Dashboard is who may see the dashboard and how, as written.
type Dashboard struct {
	Password     Value `yaml:"password"`
	TLSCert      Value `yaml:"tls_cert"`
	TLSKey       Value `yaml:"tls_key"`
	AllowHTTP    bool  `yaml:"allow_http"`
	TrustedProxy struct {
		Address Values `yaml:"address"`
		Header  Value  `yaml:"header"`
	} `yaml:"trusted_proxy"`
}

// Access is the dashboard's settings, ready to use.
type Access struct {
	Password, TLSCert, TLSKey string
	AllowHTTP                 bool
	// Proxies are trusted to have let in whoever their requests name in ProxyHeader.
	Proxies     []netip.Prefix
	ProxyHeader string
	// PublicHost is that of public_url.
	PublicHost string
}

const shortestPassword = 12

// Access reads the dashboard's settings.
func (c *Config) Access() (Access, error) {
	r, w := c.Resolver(), c.Dashboard
	a := Access{
		Password: r.Text("dashboard.password", w.Password), TLSCert: r.Path("dashboard.tls_cert", w.TLSCert), TLSKey: r.Path("dashboard.tls_key", w.TLSKey),
		AllowHTTP: w.AllowHTTP, ProxyHeader: r.Text("dashboard.trusted_proxy.header", w.TrustedProxy.Header),
	}
	for _, text := range r.Texts("dashboard.trusted_proxy.address", w.TrustedProxy.Address) {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(text); addressErr == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if a.Proxies = append(a.Proxies, prefix); err != nil || prefix.Bits() == 0 {
			r.fail("dashboard.trusted_proxy.address", "is %q, which is not the proxy's IP address or network", text)
		}
	}
	switch {
	case w.Password != "" && len(a.Password) < shortestPassword:
		r.fail("dashboard.password", "must have %d characters or more", shortestPassword)
	case (a.TLSCert == "") != (a.TLSKey == ""):
		r.fail("dashboard", "needs both tls_cert and tls_key, or neither")
	case (len(a.Proxies) == 0) != (a.ProxyHeader == ""):
		r.fail("dashboard.trusted_proxy", "needs an address, and the header in which it names the user")
	}
	public, err := c.DashboardURL()
	_, a.PublicHost, _ = strings.Cut(public, "://")
	return a, cmp.Or(r.Err, err)
}

// DashboardURL returns where alerts link to, with no slash at its end; empty for nowhere.
func (c *Config) DashboardURL() (string, error) {
	r := c.Resolver()
	text := strings.TrimSuffix(r.Text("public_url", c.PublicURL), "/")
	if address, err := url.Parse(text); text != "" && (err != nil || (address.Scheme != "http" && address.Scheme != "https") || text != address.Scheme+"://"+address.Host || address.Host == "") {
		r.fail("public_url", "must be a scheme and a host alone, such as https://makespan.example.com")
	}
	return text, r.Err
}
