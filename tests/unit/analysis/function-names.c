#include "analysis/function-names.h"

static void
test_bare_names (void)
{
  static const char *const cases[][2] = {
    { "main", "main" },
    { "memcpy@plt", "memcpy@plt" },
    { "game::World::update(int) const &", "game::World::update" },
    { "int game::World::render<int>(int)", "game::World::render" },
    { "char const* find<std::pair<int, void (*)(int)> >(char const*)", "find" },
    { "decltype (({parm#1}->f)()) construct<A>(A*)", "construct" },
    { "(anonymous namespace)::parse[abi:cxx11](char) [clone .cold]", "parse" },
    { "a::(anonymous namespace)::b()", "a::b" },
    { "A::run() const::{lambda(int)#1}::operator()(int) const", "A::run::{}::operator()" },
    { "bool std::operator< <char>(A<char> const&)", "std::operator<" },
    { "Ptr<int>::operator->() const", "Ptr::operator->" },
    { "operator new[](unsigned long)", "operator new[]" },
    { "cooperator<int>(int)", "cooperator" },
    { "<core::hash::Sip<S> as core::hash::Hasher>::finish", "finish" },
    { "app::run::<fn() -> u8>::{{closure}}", "app::run::{}" },
    { ">)<(", ">)" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *bare = plb_function_dup_bare_name (cases[i][0]);

      g_assert_cmpstr (bare, ==, cases[i][1]);
    }
}

static void
test_typed_names (void)
{
  const char *render = "int game::World::render<int>(int)";

  g_assert_true (plb_function_is_called (render, "render"));
  g_assert_true (plb_function_is_called (render, "World::render"));
  g_assert_true (plb_function_is_called (render, "game::World::render"));
  g_assert_true (plb_function_is_called ("Pool<int>::take(int)", "Pool<int>::take"));
  g_assert_false (plb_function_is_called (render, "ender"));
  g_assert_false (plb_function_is_called (render, "World"));
  g_assert_false (plb_function_is_called ("[unknown]", ""));
  g_assert_false (plb_function_is_called ("run()::{lambda()#1}::operator()() const", "run"));
  g_assert_false (plb_function_is_called ("void sort<render(int)::Less>(int*)", "render"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/function-names/bare", test_bare_names);
  g_test_add_func ("/function-names/typed", test_typed_names);
  return g_test_run ();
}
