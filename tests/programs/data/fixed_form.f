C     Edits in fixed form: no program statement, sequence columns, long
C     names, labels that loops share, and a format inside a region.
      IMPLICIT INTEGER (A-Z)                                            SEQ00010
      DIMENSION GRID(4, 3), A_NAME_THAT_IS_LONG_ENOUGH_TO_NEED_TWO_LINES
     &_IN_A_CALL(2)
      CHARACTER*8 TEXT
      TWICE(X) = 2*X
!$ACC ENTER DATA CREATE(GRID)
      DO 10 K = 1, 2                                                    SEQ00020
      DO 10, J = 1, 3
!$ACC PARALLEL LOOP
      DO 10 I = 1, 4
   10 GRID(I, J) = 100*K + 10*J + I                                     SEQ00030
!$ACC EXIT DATA COPYOUT(GRID)
      IF (GRID(2, 3) .NE. 232 .OR. K .NE. 3) ERROR STOP 'SHARED LABEL'
!$ACC KERNELS
      FIRST = 21
   20 FORMAT (I4)
      A_NAME_THAT_IS_LONG_ENOUGH_TO_NEED_TWO_LINES_IN_A_CALL = 5
!$ACC END KERNELS
      WRITE (TEXT, 20) TWICE(FIRST)
      IF (TEXT .NE. '  42') ERROR STOP 'FORMAT'
      IF (A_NAME_THAT_IS_LONG_ENOUGH_TO_NEED_TWO_LINES_IN_A_CALL(2)
     &    .NE. 5) ERROR STOP 'LONG NAME'
!$ACC PARALLEL LOOP
      DO I = 1, 4; GRID(I, 1) = I; END DO; LAST = GRID(4, 1)
      IF (LAST .NE. 4) ERROR STOP 'SEMICOLONS'
      CALL BUMP(GRID, 1)
      CALL BUMP(GRID, 2)
      IF (GRID(4, 1) .NE. 6) ERROR STOP 'RETURN'
      PRINT '(A)', 'ok'
      END
      SUBROUTINE BUMP(M, N); DIMENSION M(4)
!$ACC DECLARE COPY(M)
!$ACC KERNELS
      M = M + 1
!$ACC END KERNELS
      IF (N .EQ. 1)                                               RETURNSEQ00040
      IF (N .EQ. 2) GO TO 99
      M = 0
   99 END
