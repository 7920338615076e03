package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	gitconfig "github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/transport"
)

// CheckMirrors refuses a mirror for a repository that is not pinned, which would be ignored.
func CheckMirrors(mirrors map[string]string) error {
	var known []string
	for _, p := range pins() {
		known = append(known, p.repository)
	}
	known = slices.Compact(known)
	for _, repository := range slices.Sorted(maps.Keys(mirrors)) {
		if !slices.Contains(known, Canonical(repository)) {
			return fmt.Errorf("mirror for %s: not a pinned repository; those are %s",
				Redact(repository), strings.Join(known, ", "))
		}
	}
	return nil
}

// Canonical drops the endings with which the URL of a repository may also be written.
func Canonical(repository string) string {
	return strings.TrimSuffix(strings.TrimSuffix(repository, "/"), ".git")
}

// Mirrored says whether the source has a mirror.
func (c *Cache) Mirrored(id ID) bool { return c.mirror(pinOf(id)) != "" }

func (c *Cache) mirror(p pin) string {
	for _, repository := range slices.Sorted(maps.Keys(c.Mirrors)) {
		if Canonical(repository) == p.repository {
			return c.Mirrors[repository]
		}
	}
	return ""
}

func (c *Cache) fromMirror(ctx context.Context, p pin, add addFile) (err error) {
	location := c.mirror(p)
	endpoint, err := transport.NewEndpoint(location)
	if err != nil {
		return errors.New("it is neither a git URL nor a path")
	}
	// A local repository is read in place: go-git's file transport would run the git program.
	if endpoint.Protocol == "file" {
		repository, err := git.PlainOpenWithOptions(endpoint.Path, &git.PlainOpenOptions{EnableDotGitCommonDir: true})
		if err != nil {
			return err
		}
		return readCommit(ctx, repository, p, add)
	}
	scratch := c.path(p) + ".git"
	if err := os.RemoveAll(scratch); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	repository, err := fetchCommit(ctx, scratch, location, p.commit)
	if err != nil {
		return withoutURL(err)
	}
	return readCommit(ctx, repository, p, add)
}

func fetchCommit(ctx context.Context, dir, url, commit string) (*git.Repository, error) {
	repository, err := git.PlainInit(dir, true)
	if err != nil {
		return nil, err
	}
	// The remote is not saved, as its URL may hold a password.
	remote := git.NewRemote(repository.Storer, &gitconfig.RemoteConfig{Name: git.DefaultRemoteName, URLs: []string{url}})
	refSpecs := []gitconfig.RefSpec{gitconfig.RefSpec(commit + ":refs/heads/pin")}
	err = remote.FetchContext(ctx, &git.FetchOptions{RefSpecs: refSpecs, Depth: 1, Tags: git.NoTags})
	// By default a git server gives out only whole branches.
	if errors.Is(err, git.ErrExactSHA1NotSupported) {
		err = remote.FetchContext(ctx, &git.FetchOptions{RefSpecs: []gitconfig.RefSpec{"+refs/*:refs/*"}})
	}
	return repository, err
}

// readCommit touches only the kept folders, so a partial clone that lacks other files will do.
func readCommit(ctx context.Context, repository *git.Repository, p pin, add addFile) error {
	commit, err := repository.CommitObject(plumbing.NewHash(p.commit))
	if err != nil {
		return fmt.Errorf("commit %s: %w", p.commit, err)
	}
	root, err := commit.Tree()
	if err != nil {
		return fmt.Errorf("commit %s: %w", p.commit, err)
	}
	for _, folder := range p.folders {
		tree, err := root.Tree(folder)
		if err == nil {
			err = tree.Files().ForEach(func(file *object.File) error {
				if mode, err := file.Mode.ToOSFileMode(); err != nil || !mode.IsRegular() {
					return err
				}
				content, err := file.Reader()
				if err != nil {
					return err
				}
				return errors.Join(add(folder+"/"+file.Name, file.Size, content), content.Close(), ctx.Err())
			})
		}
		if err != nil {
			return fmt.Errorf("read %s at commit %s: %w", folder, p.commit, err)
		}
	}
	return nil
}
