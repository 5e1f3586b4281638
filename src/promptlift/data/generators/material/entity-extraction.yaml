# P[...] marks a person and L[...] a place.
templates:
  written:
    - P[Marta Kowalczyk] opened a second bakery in L[Gdańsk] last spring.
    - P[Daniel Okoye] and P[Lucy Tran] will present the results on Thursday.
    - The night train from L[Vienna] reaches L[Venice] shortly after eight.
    - After ten years in L[Canada], P[Farid Haddad] moved back to L[Beirut].
    - P[Ingrid Solberg] photographed the flamingos on L[Lake Nakuru].
    - The meeting was moved to the afternoon because the projector had broken.
