! For each x on standard input, prints sinh x, log10 x, x**x and gamma(x).
program table
    use, intrinsic :: iso_fortran_env, only: real64
    implicit none
    real(real64) :: x
    integer :: status

    do
        read (*, *, iostat=status) x
        if (status /= 0) exit
        print '(4es26.16e3)', sinh(x), log10(x), x**x, gamma(x)
    end do
end program table
