subroutine unclosed
  !$acc data copy(a) ! ERROR has no matching 'end data'
  a = 1
end

subroutine mismatched
  !$acc parallel
  !$acc end kernels ! ERROR expected 'end parallel', found 'end kernels'
  !$acc data copy(a)
  !$acc serial
  !$acc end data ! ERROR expected 'end serial', found 'end data'
  !$acc end host_data ! ERROR ends no construct
end

subroutine crossing
  !$acc kernels
  if (x) then
    !$acc end kernels ! ERROR not in the same Fortran block
  end if
  do i = 1, n
    !$acc parallel
  end do
  !$acc end parallel ! ERROR not in the same Fortran block
end

subroutine wrong_statement
  !$acc parallel loop ! ERROR must be followed by a do loop
  a = 1
  !$acc end parallel loop
  !$acc atomic capture ! ERROR must be followed by two assignments
  a = a + 1
  !$acc end atomic
  !$acc loop
  do i = 1, ! ERROR expected an expression
  end do
  !$acc loop ! ERROR OpenMP directive is in the way
  !$omp simd
  do i = 1, n
  end do
end

subroutine late_end
  !$acc kernels loop
  do i = 1, n
  end do
  a = 1
  !$acc end kernels loop ! ERROR ends no construct
end

!$acc declare create(a) ! ERROR outside any procedure
subroutine after_declare
end
