package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/hyperledger/fabric-protos-go-apiv2/common"
	"github.com/hyperledger/fabric-protos-go-apiv2/msp"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer"
	"github.com/hyperledger/fabric-protos-go-apiv2/peer/lifecycle"
)

const lifecycleName = "_lifecycle"

var halfOrder = new(big.Int).Rsh(elliptic.P256().Params().N, 1)

type identity struct {
	mspID string
	units []string
	key   *ecdsa.PublicKey
}

func (id *identity) signed(digest, signature []byte) bool {
	var parts struct{ R, S *big.Int }
	_, err := asn1.Unmarshal(signature, &parts)
	return err == nil && parts.S.Cmp(halfOrder) <= 0 && ecdsa.VerifyASN1(id.key, digest, signature)
}

type policy func(signers []*identity) bool

type channel struct {
	name       string
	root       *common.ConfigGroup
	roots      map[string]*x509.CertPool
	identities map[string]*identity
	policies   map[[2]string]policy
	ordering   policy
}

func newChannel(payload *common.Payload) *channel {
	c := &channel{
		name:       decode[common.ChannelHeader](payload.Header.ChannelHeader).ChannelId,
		root:       decode[common.ConfigEnvelope](payload.Data).Config.ChannelGroup,
		roots:      map[string]*x509.CertPool{},
		identities: map[string]*identity{},
		policies:   map[[2]string]policy{},
	}
	for _, section := range c.root.Groups {
		for _, organisation := range section.Groups {
			value := decode[msp.MSPConfig](organisation.Values["MSP"].Value)
			config := decode[msp.FabricMSPConfig](value.Config)
			c.roots[config.Name] = x509.NewCertPool()
			for _, root := range config.RootCerts {
				c.roots[config.Name].AppendCertsFromPEM(root)
			}
		}
	}
	c.ordering = named(c.root, "Orderer/BlockValidation")
	return c
}

func (c *channel) identity(serialized []byte) *identity {
	if known := c.identities[string(serialized)]; known != nil {
		return known
	}
	fields := decode[msp.SerializedIdentity](serialized)
	block, _ := pem.Decode(fields.IdBytes)
	certificate, err := x509.ParseCertificate(block.Bytes)
	require(err == nil && c.roots[fields.Mspid] != nil, "a certificate")
	_, err = certificate.Verify(x509.VerifyOptions{
		Roots: c.roots[fields.Mspid], CurrentTime: certificate.NotBefore.Add(time.Second),
	})
	require(err == nil, "a chain")
	key := certificate.PublicKey.(*ecdsa.PublicKey)
	id := &identity{fields.Mspid, certificate.Subject.OrganizationalUnit, key}
	c.identities[string(serialized)] = id
	return id
}

func (c *channel) policy(definitions map[string][]byte, chaincode, collection string) policy {
	scope := [2]string{chaincode, collection}
	if known := c.policies[scope]; known != nil {
		return known
	}
	path := "Application/LifecycleEndorsement"
	if organisation, isImplicit := strings.CutPrefix(collection, "_implicit_org_"); isImplicit {
		path = "Application/" + organisation + "/Endorsement"
	} else if chaincode != lifecycleName {
		field := decode[lifecycle.StateData](definitions["namespaces/fields/"+chaincode+"/ValidationInfo"])
		parameter := decode[lifecycle.ChaincodeValidationInfo](field.GetBytes()).ValidationParameter
		path = decode[peer.ApplicationPolicy](parameter).GetChannelConfigPolicyReference()
	}
	c.policies[scope] = named(c.root, strings.TrimPrefix(path, "/Channel/"))
	return c.policies[scope]
}

func named(group *common.ConfigGroup, path string) policy {
	if name, rest, isBelow := strings.Cut(path, "/"); isBelow {
		return named(group.Groups[name], rest)
	}
	definition := group.Policies[path].Policy
	if definition.Type == int32(common.Policy_SIGNATURE) {
		envelope := decode[common.SignaturePolicyEnvelope](definition.Value)
		top := compile(envelope.Rule, envelope.Identities)
		return func(signers []*identity) bool {
			_, met := top(signers, 0)
			return met
		}
	}
	implicit := decode[common.ImplicitMetaPolicy](definition.Value)
	var below []policy
	for _, each := range group.Groups {
		below = append(below, named(each, implicit.SubPolicy))
	}
	needed := []int{1, len(below), len(below)/2 + 1}[implicit.Rule]
	return func(signers []*identity) bool {
		met := 0
		for _, each := range below {
			if each(signers) {
				met++
			}
		}
		return met >= needed
	}
}

// A rule takes and returns the mask of the signers that are used up.
type rule func(signers []*identity, used uint64) (uint64, bool)

func compile(source *common.SignaturePolicy, principals []*msp.MSPPrincipal) rule {
	gate := source.GetNOutOf()
	if gate == nil {
		role := decode[msp.MSPRole](principals[source.GetSignedBy()].Principal)
		unit := strings.ToLower(role.Role.String())
		return func(signers []*identity, used uint64) (uint64, bool) {
			for i, each := range signers {
				fits := role.Role == msp.MSPRole_MEMBER || slices.Contains(each.units, unit)
				if used>>i&1 == 0 && each.mspID == role.MspIdentifier && fits {
					return used | 1<<i, true
				}
			}
			return used, false
		}
	}
	var below []rule
	for _, each := range gate.Rules {
		below = append(below, compile(each, principals))
	}
	return func(signers []*identity, used uint64) (uint64, bool) {
		met := int32(0)
		for _, each := range below {
			if after, holds := each(signers, used); holds {
				used = after
				met++
			}
		}
		return used, met >= gate.N
	}
}
