// A C++ program, which test_annotations.py builds as a user would.
#include <plumbline-annotate.h>

#include <dlfcn.h>
#include <stdexcept>
#include <thread>

extern "C" void linked ();

static void
fail ()
{
  PLUMBLINE_SCOPE ("throws");
  throw std::runtime_error ("");
}

int
main (int, char **argv)
{
  plumbline_name_thread ("Host");
  try
    {
      fail ();
    }
  catch (const std::runtime_error &)
    {
      plumbline_mark ("caught");
    }
  plumbline_begin ("ended by the library");
  linked ();
  plumbline_mark ("afterwards");
  plumbline_counter ("arguments", 1);
  plumbline_frame ("");

  // The thread outlives the library that made its ring.
  std::thread ([argv] {
    void *library = dlopen (argv[1], RTLD_NOW);

    reinterpret_cast<void (*) ()> (dlsym (library, "loaded")) ();
    dlclose (library);
  }).join ();
}
