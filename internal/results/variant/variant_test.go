package variant

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestParse(t *testing.T) {
	for name, want := range map[string]Key{
		``:                      nil,
		`default`:               {{"", "default"}},
		`profile=low,streams=4`: {{"profile", "low"}, {"streams", "4"}},
		`cpus="0,1",n=2`:        {{"cpus", `"0,1"`}, {"n", "2"}},
		`flags="a=1,n=2",n=2`:   {{"flags", `"a=1,n=2"`}, {"n", "2"}},
		`text="\",n=2",n=3`:     {{"text", `"\",n=2"`}, {"n", "3"}},
		`sizes=[1,"a=b"],n=2`:   {{"sizes", `[1,"a=b"]`}, {"n", "2"}},
		`cc=gcc,O2,n=2`:         {{"cc", "gcc"}, {"", "O2"}, {"n", "2"}},
		`fast,n=2`:              {{"", "fast"}, {"n", "2"}},
		`disk=5",n=2`:           {{"disk", `5"`}, {"n", "2"}},
	} {
		if got := Parse(name); !slices.Equal(got, want) {
			t.Errorf("Parse(%s) = %q, want %q", name, got, want)
		}
	}
}

func TestParseLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOf(rapid.RuneFrom([]rune("a,=\"\\\n"))).Draw(t, "name")
		if got := Parse(name).String(); got != name {
			t.Fatalf("%q came back as %q", name, got)
		}
	})
}

func TestIncludesAPartWithoutAnAxis(t *testing.T) {
	for _, other := range []string{"cc=gcc", "O2", "cc=gcc,O2"} {
		if !Parse("cc=gcc,O2").Includes(Parse(other)) {
			t.Errorf("cc=gcc,O2 does not include %s", other)
		}
	}
}

func TestIncludes(t *testing.T) {
	key := Parse(`build=a,cpus="0,1",n="1"`)
	for other, want := range map[string]bool{
		`build=a`:            true,
		`cpus="0,1",build=a`: true,
		`cpus=0,1`:           true,
		`cpus="0`:            false,
		`cpus=0`:             false,
		`n=1`:                false,
		`build=a,m=1`:        false,
	} {
		if got := key.Includes(Parse(other)); got != want {
			t.Errorf("Includes(%s) = %v, want %v", other, got, want)
		}
	}
}
