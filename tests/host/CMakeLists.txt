file(GLOB sources CONFIGURE_DEPENDS constructs/*.c cases/*.c cases/*.cpp)
heddle_openmp_program(host SOURCES ${sources})
heddle_openmp_test(host PROGRAM host ENVIRONMENT OMP_CANCELLATION=true)
